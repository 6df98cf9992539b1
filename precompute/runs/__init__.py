"""What a run is, and how one is planned, fitted and stored."""

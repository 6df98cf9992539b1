"""`Origin`: what a model was fitted on, as far as its explanations need to know."""

from dataclasses import dataclass, field

from core.evaluation.fidelity import Fidelity
from core.explain.guidance import Guidance


@dataclass(frozen=True)
class Origin:
    """What a model was fitted on.

    Attributes:
        dataset: The data set's title.
        target: The name of its human score.
        run: The run's name.
        human_quantiles: Of the training videos' human scores, at 0.5%, 1.5% and so on.
        terms_of_use: The data's credit and terms.
        fidelity: For a word model of another run, how closely it follows that run.
        mean_name: For a model of errors or of two runs' differences, what its lists call a
            term's mean.
        guidance: What advice and the warnings about wording rest on.
    """

    dataset: str
    target: str
    run: str
    human_quantiles: list[float]
    terms_of_use: str = ""
    fidelity: Fidelity | None = None
    mean_name: str = ""
    guidance: Guidance = field(default_factory=Guidance)

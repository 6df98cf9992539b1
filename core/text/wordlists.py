"""Words that carry grammar and show nothing.

The list is short on purpose: usual stop lists drop "fire", "top", "empty" and "two".
"""

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any
    am is are was were be been being has have had having do does did will would shall should could
    may might must
    and or but nor so if as than then while because though although
    of to in on at by for from with into onto about
    i me my we us our you your he him his she her hers it its they them their theirs
    himself herself itself themselves
    who whom whose which what when where there here also very just too
    """.split()
)

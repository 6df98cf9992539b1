"""Small lists of English words that the text models treat apart.

- `FUNCTION_WORDS`: stop words. Usual lists are longer, and drop "fire", "top", "empty" and "two".
- `NEGATORS` and `DETERMINERS`: for finding the words that a caption negates.
- `MINOR_WORDS`: those that no headline names.
- `GRAMMAR_WORDS`: those that describe nothing by themselves.
- `FOREIGN_GRAMMAR`: common words of other languages, which show that a text is not English.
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
NEGATORS = frozenset(
    """
    no not nobody without never neither nor cannot can't don't doesn't didn't isn't aren't wasn't
    weren't won't hasn't haven't hadn't couldn't wouldn't shouldn't ain't
    """.split()
)
DETERMINERS = frozenset("a an the this that his her its their my your our".split())
# Never named as the word that moves a score most.
MINOR_WORDS = FUNCTION_WORDS | NEGATORS
# These may have a weight, but a text with nothing else describes nothing.
GRAMMAR_WORDS = MINOR_WORDS | frozenset(
    """
        up down out off over under around through across along behind near between toward towards
        against above below beside upon within during before after until since again once ever yet
        all both each every either other another such same own more most much many few less only
        even still now how why whether can yes one none nothing something anything
        everything mine yours ours myself yourself ourselves let
        i'm i've i'll i'd you're you've you'll we're we've we'll they're they've they'll
        """.split()
)
# Common little words of other languages in Latin letters. An English word list holds many of them.
FOREIGN_GRAMMAR = frozenset(
    """
    der die das den dem des ein eine einen einem und mit im auf ist von am le la les un une du et
    dans sur au avec est el los las una y en con por del de se su il lo di che e um uma em com na da
    het een op met och att pa ett w z
    """.split()
)

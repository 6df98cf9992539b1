"""Recognises words for people, so that no page compares such words unless asked to."""

from core.text.english import WordClass, lemma_of, words_of

PEOPLE_GROUPS = {
    name: tuple(words.split())
    for name, words in {
        "sex and age": """woman man girl boy person lady guy child kid baby toddler
            infant teenager teen adult female male women men girls boys people ladies
            guys children kids babies toddlers infants teenagers teens adults females
            males persons gentleman gentlemen dude youth youngster newborn adolescent
            senior seniors human humans someone somebody individual individuals couple
            lad gal chick transgender trans gay lesbian nonbinary""",
        "family": """mother father mom dad son daughter wife husband bride groom sister
            brother grandmother grandfather grandma grandpa parent parents family
            girlfriend boyfriend mum mommy daddy aunt uncle niece nephew twins siblings""",
        "roles": """actor actress waiter waitress businessman businesswoman fisherman
            fireman policeman policewoman cameraman salesman saleswoman cowboy cowgirl
            king queen prince princess nun monk priest ballerina hostess maid""",
        "age": """young old older younger elderly aged teenage teenaged little middle mature
            youthful""",
        "origin": """asian african caucasian hispanic latino latina indian chinese
            japanese korean arab arabic american european mexican oriental native ethnic
            tribal foreign spanish russian french german italian british english irish
            thai filipino muslim jewish christian hindu turban hijab""",
        "body": """hair haired blonde blond brunette redhead bald beard bearded mustache
            moustache skin skinned shirtless topless naked nude pregnant fat overweight
            obese chubby heavyset skinny slim slender muscular disabled wheelchair blind
            deaf tattoo tattoos tattooed face faces body bodies head eye eyes eyed nose
            mouth lips lip teeth tongue ear ears chin cheek cheeks eyebrow eyebrows
            eyelashes forehead neck shoulder shoulders arm arms hand hands finger
            fingers thumb wrist chest breast breasts belly stomach waist hips butt leg
            legs thigh knee knees foot feet toe toes muscles dreadlocks braids ponytail
            afro curly facial wrinkled husky buff pretty beautiful handsome ugly
            attractive sexy cute""",
    }.items()
}
PEOPLE_WORDS = frozenset(word for group in PEOPLE_GROUPS.values() for word in group)


def people_group(term: str) -> tuple[str, ...]:
    """Returns the whole group in `PEOPLE_GROUPS` that holds `term`, or () if none does.

    A page shows the group beside a word for people that a user looked up.
    """
    return next((group for group in PEOPLE_GROUPS.values() if term in group), ())


def is_about_people(term: str) -> bool:
    """Returns whether a term holds a word for people, in any form, even a mistyped "mans"."""
    words = term.split()
    forms = {*words, *map(lemma_of, words), *(word.removesuffix("s") for word in words)}
    return not (forms.isdisjoint(PEOPLE_WORDS) and forms.isdisjoint(words_of(WordClass.PERSON)))

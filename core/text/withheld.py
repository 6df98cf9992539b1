"""Words that class people by race, nationality, religion, sexuality, disability, size or looks.

`lexicon` gives them no weight, and no list or headline names them unasked. Words for sex and age
are not among them. The lists are model-written.
"""

from collections.abc import Sequence
from functools import cache

from core.text.english import WordClass, english_kinds, words_of
from core.text.people import PEOPLE_GROUPS


def _with_plurals(words: str) -> frozenset[str]:
    return frozenset(word + ending for word in words.split() for ending in ("", "s"))


_ORIGIN = """aboriginal aborigine afghan afghani african albanian algerian american angolan arab
    arabian arabic argentine argentinian armenian asian aussie australian austrian bangladeshi
    bedouin belarusian belgian bengali biracial bolivian bosnian brazilian brit british bulgarian
    burmese cambodian cameroonian canadian caribbean caucasian cherokee chicano chilean chinese
    colombian congolese creole croatian cuban czech dane danish desi dominican dutch dutchman
    ecuadorian egyptian emirati english englishman eritrean eskimo estonian ethiopian ethnic
    ethnicity european filipina filipino finnish foreigner french frenchman georgian german ghanaian
    greek guatemalan gypsy gypsies haitian hawaiian hispanic honduran hungarian icelandic indian
    indigenous indonesian inuit iranian iraqi irish irishman israeli italian jamaican japanese
    jordanian kazakh kenyan korean kurd kurdish kuwaiti laotian latin latina latino latinx latvian
    lebanese libyan lithuanian malay malaysian maori mexican mongolian moroccan multiracial
    interracial navajo nepalese nepali nicaraguan nigerian nordic norwegian oriental pakistani
    palestinian panamanian persian peruvian polynesian portuguese punjabi rican roma romani romanian
    russian rwandan salvadoran samoan saudi scandinavian scot scottish senegalese serb serbian
    singaporean slav slavic slovak somali spaniard spanish sudanese swede swedish swiss syrian
    taiwanese tamil tanzanian thai tibetan tribal tunisian turk turkish ugandan ukrainian uruguayan
    uyghur uzbek venezuelan vietnamese welsh yemeni zimbabwean zulu negro negroes mulatto redneck
    gringo immigrant migrant refugee"""
_RELIGION = """amish anglican atheist agnostic baptist buddhist burka burqa catholic christian
    evangelical hasidic hijab hijabi hindu islamic islamist jain jew jewish kippah lutheran
    methodist mormon moslem muslim niqab pagan presbyterian protestant quaker rastafarian shia
    shiite sikh sunni turban yarmulke imam monk mullah nun pastor priest rabbi vicar"""
_SEXUALITY = """asexual bisexual cisgender gay heterosexual homosexual lesbian lgbt lgbtq nonbinary
    pansexual queer trans transgender transsexual transvestite"""
_DISABILITY = """albino amputee autism autistic cripple crippled deaf deformed disability
    disabilities disabled disfigured dwarfism dyslexic handicapped midget paralysed paralyzed
    paraplegic quadriplegic retard retarded schizophrenic wheelchair"""
_SIZE_AND_LOOKS = """anorexic bald balding blond blonde brunette busty chubby curvy flabby freckled
    haired handsome heavyset lanky muscular obese overweight petite portly pudgy redhead redheaded
    scrawny sexy skinned stocky unattractive underweight voluptuous complexion complected"""
ALWAYS = _with_plurals(" ".join([_ORIGIN, _RELIGION, _SEXUALITY, _DISABILITY, _SIZE_AND_LOOKS]))

_COLOURS = frozenset(
    """black white brown dark darker light lighter fair pale tan tanned olive yellow red colored
    coloured grey gray blue green""".split()
)
# Of a child, these say its age.
_SIZES = frozenset("big bigger small smaller tiny".split())
# These also describe things, and are withheld only where they describe a person.
OF_A_PERSON = (
    _COLOURS
    | _SIZES
    | frozenset(
        """native foreign polish orthodox eastern western straight blind mute lame dwarf impaired
        fat fatter thin thinner skinny slim slender tall taller short shorter large larger huge
        heavy heavier plump stout burly husky buff bulky chunky hefty lean thick fit athletic
        beautiful pretty gorgeous attractive ugly hideous homely cute adorable lovely stunning hot
        ginger wrinkled wrinkly hairy curly wavy frizzy long""".split()
    )
)
# Each word of such a pair is withheld.
PAIRS = frozenset(
    tuple(pair.split())
    for pair in """middle eastern, native american, native americans, puerto rican, sri lankan,
    south asian, east asian, south african, south american, south korean, north korean, north
    american, eastern european, pacific islander, mixed race, same sex, down syndrome, special
    needs, plus size, plus sized, heavy set, good looking, visually impaired, hearing
    impaired""".split(",")
)
MAY_BE_WITHHELD = ALWAYS | OF_A_PERSON | {word for pair in PAIRS for word in pair} | {"color"}

# To describe one of these is to describe a person's looks.
_FEATURES = frozenset("skin skinned complexion complected hair haired eyes eyed beard".split())
_CHILDREN = _with_plurals("child children kid boy girl baby babies toddler infant")
_LINKS = frozenset("is are was were looks look seems who that very quite so".split())
# How many further adjectives may stand between a word and the person that it describes.
_REACH = 4
# No word further away than this bears on whether a word is withheld.
WINDOW = _REACH + 2


@cache
def _people() -> frozenset[str]:
    listed = [word for group in ("sex and age", "family", "roles") for word in PEOPLE_GROUPS[group]]
    return words_of(WordClass.PERSON).union(listed, ["he", "she", "folks"]) - OF_A_PERSON


def is_withheld(words: Sequence[str], at: int) -> bool:
    """Returns whether `words[at]` classes people.

    `words` are a caption's words and punctuation marks.
    """
    word = words[at]
    before = tuple(words[max(at - 2, 0) : at])
    after = words[at + 1 : at + 2]
    if word in ALWAYS or (*before[-1:], word) in PAIRS or (word, *after) in PAIRS:
        return True
    if word == "color":  # As in "a woman of color".
        return before[1:] == ("of",) and before[0] in _people()
    if word not in OF_A_PERSON:
        return False
    described = _noun_after(words, at) or _subject_before(words, at)
    if word in _SIZES and described in _CHILDREN:
        return False
    return _is_person_or_feature(described)


def classes_people(term: str) -> bool:
    """Returns whether a word or phrase holds a withheld word, as "asian" and "white man" do."""
    words = term.split()
    return any(is_withheld(words, at) for at, word in enumerate(words) if word in MAY_BE_WITHHELD)


def _is_person_or_feature(word: str) -> bool:
    return word in _people() or word in ALWAYS or word in _FEATURES


def _noun_after(words: Sequence[str], at: int) -> str:
    """Returns the noun that the adjective at `at` stands before, or "" if there is none."""
    following = words[at + 1 : at + 2 + _REACH]
    for word, next_word in zip(following, [*following[1:], ""], strict=False):
        if _is_person_or_feature(word):
            return word
        if word in ("and", ","):
            if not _is_modifier(next_word):
                return ""
        elif not _is_modifier(word):
            return word if english_kinds().get(word) == "noun" else ""
    return ""


def _is_modifier(word: str) -> bool:
    is_listed = word in OF_A_PERSON or word in ALWAYS or word in PEOPLE_GROUPS["age"]
    return is_listed or english_kinds().get(word) == "adjective"


def _subject_before(words: Sequence[str], at: int) -> str:
    """Returns the subject in "the man is very tall", or "" if the adjective has none."""
    linked = False
    for word in reversed(words[max(at - 1 - _REACH, 0) : at]):
        if word in _LINKS:
            linked = True
        elif linked or not (word in ("and", ",") or _is_modifier(word)):
            return word if linked else ""
    return ""

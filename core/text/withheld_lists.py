"""Lists of the words that the word models withhold because they categorise people.

They cover race, nationality, religion, sexuality, disability, size and looks.

Words for sex and age are not among them. The lists are model-written. `core.text.withheld` decides
where such a word is withheld.
"""


def with_plurals(words: str) -> frozenset[str]:
    """Returns the words of a text, each also with an "s"."""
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
    disabilities disabled disfigured dwarf dwarves dwarfism dyslexic handicapped midget paralysed
    paralyzed paraplegic quadriplegic retard retarded schizophrenic wheelchair"""
_SIZE_AND_LOOKS = """acne anorexic bald balding blond blonde brunette busty chubby curvy flabby
    freckled haired handsome heavyset lanky muscular obese overweight petite portly pudgy redhead
    redheaded scrawny sexy skinned stocky unattractive underweight voluptuous complexion
    complected"""
_LISTED = " ".join([_ORIGIN, _RELIGION, _SEXUALITY, _DISABILITY, _SIZE_AND_LOOKS])
# These are withheld unless they describe a thing.
BY_DEFAULT = with_plurals(_LISTED)
# These are nouns, slurs or judgements of looks, and say nothing of the thing that follows them.
_NEVER_OF_A_THING = """aborigine brit dane dutchman englishman ethnicity foreigner frenchman gypsies
    irishman kurd scot serb slav spaniard swede turk negro negroes mulatto redneck gringo immigrant
    migrant refugee atheist agnostic burka burqa hijab hijabi jew kippah niqab turban yarmulke imam
    monk mullah nun pastor priest rabbi vicar transvestite amputee autism cripple disability
    disabilities dwarves dwarfism acne midget paraplegic quadriplegic retard retarded wheelchair
    brunette busty redhead complexion complected sexy voluptuous"""
MAY_DESCRIBE_A_THING = frozenset(_LISTED.split()).difference(_NEVER_OF_A_THING.split())

_COLOURS = frozenset(
    """black white brown dark darker light lighter fair pale tan tanned olive yellow red colored
    coloured grey gray blue green""".split()
)
# Of a child, these say its age.
SIZES = frozenset("big bigger small smaller tiny".split())
# These also describe things, and are withheld only where they describe a person.
OF_A_PERSON = (
    _COLOURS
    | SIZES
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
MAY_BE_WITHHELD = BY_DEFAULT | OF_A_PERSON | {word for pair in PAIRS for word in pair} | {"color"}
# Words that are never taken for proper names, even with a capital, as in "Mexican food". Besides
# origin, they cover every listed word that may describe a thing, such as "catholic" or "blonde".
ABOUT_ORIGIN = MAY_DESCRIBE_A_THING | {"polish", "native", "middle", "eastern"}

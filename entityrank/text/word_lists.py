"""General English word lists for finding names by rule. All are lower-case, with no final full stop."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = word_set("january february march april may june july august september october november december")

FUNCTION_WORDS = word_set("""
    a about above according across after again against ah all almost along already also although always am
    amid among an and another any anybody anyone anything anyway are around as at back be because been
    before behind being below besides between beyond both but by ca can come could dear despite did do does
    down during each earlier either else even ever every everybody everyone everything except few follow for
    from get give go had has have having he hello her here hers herself hey him himself his how however i if
    in indeed inside instead into is it its itself just last later least less let like look many maybe me
    meanwhile might mine more moreover most much must my myself near neither never nevertheless next no
    nobody none nor not nothing now o of off often oh on once one only onto opinion or other others
    otherwise our out outside over per perhaps please rather read said say says see several shall she should
    since so some somebody someone something sometimes soon still such take tell than thank thanks that the
    their them then there therefore these they this those though through throughout thus till to today
    together tomorrow tonight too toward towards under unless unlike until up upon very was watch we well
    were what whatever when whenever where whether which while who whom whose why with within without wo
    would yeah yes yesterday yet you your two three four five six seven eight nine ten eleven twelve
    fifteen twenty thirty forty fifty sixty seventy eighty ninety
""")

# Capitalised by convention, but the name of nothing.
NOT_NAMES = (
    DAYS
    | MONTHS
    | {f"{day}s" for day in DAYS}
    | word_set("""
        jan feb aug sept oct nov dec i ok tv tvs dna dvd dvds cd cds suv suvs gps vip pc pcs hd gdp id et pt
        gmt est edt a.m p.m pm ph.d q t x x-ray web mom dad c f cpr new
    """)
)

TITLES = word_set("""
    mr mrs ms miss dr prof professor sir dame lord lady rev reverend father pastor rabbi bishop archbishop
    cardinal pope prince princess president presidents minister premier chancellor secretary senator sen sens
    rep reps congressman congresswoman gov governor mayor ambassador speaker leader chairman chairwoman
    director commissioner attorney prosecutor judge sheriff officer agent detective inspector superintendent
    chief ceo cfo manager coach editor correspondent analyst spokesman spokeswoman adviser administrator
    general gen col colonel lt lieutenant maj capt captain sgt sergeant cpl pfc pvt spc adm admiral cmdr
    commander brig councilman coroner
""")
# Part of the title when they stand before one: "Deputy Prime Minister".
TITLE_MODIFIERS = word_set("""
    acting assistant associate crown defense deputy district executive finance financial first foreign former
    interior justice majority managing medical minority operating police press prime security senior special
    staff state vice warrant
""")

PARTICLES = word_set("al el bin ibn bint ben da de del della der den di dos du la le van von &")
NAME_ENDINGS = word_set("jr sr ii iii iv inc corp co ltd llc")

# A name goes on after these, through "of", "for" or "on": "Bank of England".
INSTITUTIONS = word_set("""
    academy act administration agency alliance assembly association bank battle bay board book bureau campaign center
    centers centre chamber church city coalition college commission committee conference convention council
    court cup day declaration department duchess duke earl faculty federation foundation friends front fund
    gulf hall house institute institutes isle journal kingdom league library medal ministry movement museum
    observatory office order organization party republic school sea service society state states statue
    strait union university war world year
""")
# A name goes on into these, after a possessive: "Sheriff's Office".
POSSESSED = word_set("""
    army association church college congress cup day department eve hospital liberation office party republic
    square union university
""")
# A name takes in the number after one of these, or one of the lower-case nouns.
NUMBERED = word_set("apollo article boeing euro flight highway interstate ligue route section windows")
NAME_NOUNS = word_set("dynasty magazine peninsula province")
# "and" is inside a name that ends in one of these: "Food and Drug Administration".
AGENCIES = word_set("act administration commission committee")
PARTIES = word_set("democrat democratic gop republican")
# With one of these in front, a name means something else: "New Mexico" is not "Mexico".
QUALIFIERS = word_set("new north south east west northern southern eastern western central middle latin")

# Each group is one entity. Regular forms (Iran, Iranian, Iranians) need no entry.
SAME_PLACE = (
    "us, usa, united states, united states of america, america, american",
    "uk, united kingdom, britain, great britain, british, briton",
    "netherlands, holland, dutch, dutchman",
    "afghanistan, afghan",
    "argentina, argentine, argentinian",
    "belgium, belgian",
    "canada, canadian",
    "czech republic, czech",
    "denmark, danish, dane",
    "england, english, englishman",
    "finland, finnish, finn",
    "france, french, frenchman, frenchwoman",
    "germany, german",
    "greece, greek",
    "ireland, irish, irishman",
    "kazakhstan, kazakh",
    "lebanon, lebanese",
    "norway, norwegian",
    "peru, peruvian",
    "philippines, philippine, filipino",
    "poland, polish, pole",
    "portugal, portuguese",
    "saudi arabia, saudi",
    "scotland, scottish, scot",
    "somalia, somali",
    "spain, spanish, spaniard",
    "sweden, swedish, swede",
    "switzerland, swiss",
    "thailand, thai",
    "turkey, turkish, turk",
    "wales, welsh, welshman",
    "jewish, jew",
    "kurdish, kurd",
    "islam, islamic",
    "republican party, republican, gop",
    "democratic party, democratic, democrat",
)

"""English words by the part that they play at the start of a clause."""

from retest.language.phrases import word_set

# These tell someone how to behave, wherever they stand.
ADVISING = word_set("""
    use prefer favor favour keep follow ensure avoid stick adhere conform respect obey remember
    consider treat leave beware refrain rely reuse maintain preserve minimize minimise prioritize
    prioritise strive aim err resist assume ask consult be stay
""")

# These open an order, or else a step of a how-to.
ACTING = word_set("""
    accept acknowledge activate adapt add adjust adopt align allow analyze annotate announce append
    apply assert assess assign attach automate await begin bind break bring bump cancel capitalize
    capture catch check choose cite clarify clean clear close collect colocate combine communicate
    compare compile compose compute configure confirm consolidate construct convert coordinate copy
    create decide declare decorate decouple defer define delegate delete deprecate derive describe
    destructure detect determine disable discard disclose discuss distinguish do double-check drop
    edit eliminate embed embrace emit emphasize employ enable encapsulate enforce escape evaluate
    examine exclude execute exercise expect explain expose extend extract fail fetch fill find
    finish fix focus gate generate get give guard handle hardcode hide highlight identify ignore
    implement import improve include indent indicate inform inherit initialize inject insert inspect
    install instantiate integrate introduce investigate invoke isolate iterate justify launch let
    leverage lint locate look make measure mention migrate mirror mock modify move narrow navigate
    normalize notify obtain omit open opt optimize organize pass pay perform pick pin place populate
    prefix prepend prevent propagate propose protect provide publish put qualify quote raise
    re-export re-run reach read rebase rebuild recommend recompile reconcile redact reduce refactor
    refresh regenerate register reinstall reject remove rename replace reply reproduce require rerun
    reserve reset resolve respond restart restore restrict retain retrieve return revert review
    rewrite rotate run sanitize save say select send separate set show sign simplify skip sort
    specify spell split squash start stop strip subclass submit substitute suggest summarize supply
    suppress surround take talk tell terminate think throw tidy translate trim truncate trust try
    turn understand uninstall unset unwrap update upgrade utilize validate verify wait warn watch
    wire wrap write
""")

# These are as often nouns: "Test the parser", but "Test files live here".
NOUNS_TOO = word_set("""
    access address answer audit base batch benchmark branch build bundle cache call cap cast change
    code comment commit cover debug default deploy design document end export fall file filter flag
    force format go group help inline label limit link list load lock log map mark match merge model
    name order package parse patch plan point post print profile pull push query record reference
    release render report request retry route scope search ship source stage state store structure
    stub style support surface switch sync tag target test tie track trigger type version work
""")

DETERMINERS = word_set(
    "the a an all any every each your our its their it them this these those both one only new"
)

# After a word that may be a noun, these show that it is a verb.
AFTER_A_VERB = DETERMINERS | word_set("""
    ` " to with without from into for on in at by as via through using against before after when if
    whether that what why how out up back under early first locally directly explicitly existing
    external specific related relevant public complex non-obvious small shared
""")

ADVERBS = word_set("""
    please then also first next finally just simply only instead otherwise now so and but carefully
    explicitly manually generally usually strongly strictly ideally actively proactively immediately
    regularly periodically frequently properly clearly briefly thoroughly optionally
""")

# These can stand before a determiner without being a verb.
NOT_VERBS = DETERMINERS | word_set("""
    about above across after against almost along although among around at because before behind
    below between beyond both but by despite during either even except for from had half here how if
    in inside into like near neither not of off on once onto or out outside over per see since such
    than that there though through to today under unlike until upon via what when whenever where
    whether which while who why with within without yet are were can could did have may might will
    would note notice overall often given example visit learn view welcome
""")

# A clause that soon reaches one of these has a subject, and so is a statement.
FINITE = word_set("""
    is are was were has have isn't aren't does doesn't can cannot can't will won't may lives uses
    contains includes provides handles happens exists comes takes works supports applies defines
    manages serves holds owns follows mirrors treats
""")

# A whole statement may follow these: "Check the docs are current".
BEFORE_A_STATEMENT = word_set("check verify ensure confirm assume remember assert make")

# Soon after a word that may be a noun, these show that it is a verb: "Mock calls when possible".
WHEN = word_set("when whenever before after if unless instead rather")

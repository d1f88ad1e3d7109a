"""Model-written ways to describe the Cookie Theft picture. None of it comes from a real participant."""

from typing import NamedTuple


class Name(NamedTuple):
    exact: tuple[str, ...]
    vague: tuple[str, ...]  # said when the word will not come
    slip: str  # a related word that is said first and then corrected


class Scene(NamedTuple):
    """One part of the picture. `{thing}` is a key of NAMES, and `(a|b)` is a choice."""

    rich: tuple[str, ...]
    plain: tuple[str, ...]


NAMES = {
    "boy": Name(("the boy", "the little boy", "the brother", "the young boy"), ("he", "this one"), "the man"),
    "girl": Name(("the girl", "the little girl", "his sister"), ("she", "the other one"), "the lady"),
    "mother": Name(("the mother", "the woman", "the lady", "their mom"), ("she", "that one"), "the sister"),
    "children": Name(("the children", "the kids", "the two children"), ("them", "those two"), "the boys"),
    "cookies": Name(("cookies", "some cookies", "a cookie"), ("something", "those things"), "candy"),
    "jar": Name(("the cookie jar", "the jar"), ("that thing", "there"), "the box"),
    "stool": Name(("the stool", "a stool", "a three legged stool"), ("that thing", "something"), "the ladder"),
    "cupboard": Name(("the cupboard", "the cabinet", "the top shelf"), ("there", "that place"), "the closet"),
    "dishes": Name(("the dishes", "a plate", "a dish"), ("something", "things"), "the pot"),
    "sink": Name(("the sink", "the kitchen sink"), ("it", "that thing"), "the tub"),
    "water": Name(("the water", "water"), ("it", "that stuff"), "the milk"),
    "floor": Name(("the floor", "the kitchen floor"), ("everything", "the place"), "the ground"),
    "window": Name(("the window", "the open window"), ("there", "that thing"), "the door"),
    "garden": Name(("the garden", "the yard", "the lawn"), ("something", "some stuff"), "the park"),
}

# In the order in which a listener would expect them; the first five are the main events.
SCENES = (
    Scene(
        (
            "{boy} is (stealing|taking|sneaking) {cookies} (from|out of) {jar}",
            "{boy} has climbed up to (reach|get into) {jar} in {cupboard}",
            "{boy} is reaching into {cupboard} (to get|to steal) {cookies}",
        ),
        ("{boy} is (getting|taking) {cookies}", "{boy} (wants|has got) {cookies}", "{boy} is up in {cupboard}"),
    ),
    Scene(
        (
            "he is (standing|balancing) on {stool} that is (about|starting) to (tip|fall) over",
            "{stool} is (tipping|wobbling) and he is going to (fall|get hurt)",
            "if he leans any (further|more) he will fall off {stool}",
        ),
        ("he is (up|standing) on {stool}", "he is going to fall", "{stool} is (going over|not right)"),
    ),
    Scene(
        (
            "{girl} is (reaching up|holding out her hand) because she wants {cookies} too",
            "{girl} has a finger to her (lips|mouth) (so that he keeps quiet|and is laughing)",
            "{girl} is waiting (below|beside him) while he hands her {cookies}",
        ),
        ("{girl} wants (one|some) too", "{girl} is (laughing|looking at him)", "{girl} has her hand up"),
    ),
    Scene(
        (
            "{mother} is (drying|washing|wiping) {dishes} at {sink}",
            "{mother} is standing by {sink} (drying|wiping) {dishes} with a (towel|dishcloth)",
            "{mother} seems to be daydreaming while she (dries|washes) {dishes}",
        ),
        ("{mother} is (doing|washing) {dishes}", "{mother} is (working|standing) there", "{mother} has {dishes}"),
    ),
    Scene(
        (
            "{sink} is overflowing and {water} is (spilling|pouring) onto {floor}",
            "she has left the (faucet|tap) on so {water} is running all over {floor}",
            "she has not noticed that {water} is (spilling|splashing) out of {sink}",
        ),
        ("{water} is (running|coming) (over|out|down)", "{sink} is too full", "{water} is all over {floor}"),
    ),
    Scene(
        (
            "she is paying no attention to what {children} are doing behind her",
            "she has her back to {children} and (cannot see|does not notice) the mischief",
        ),
        ("she does not see {children}", "she is not (looking|watching)"),
    ),
    Scene(
        (
            "through {window} you can see {garden} (and a path|with some bushes|and a tree)",
            "the curtains are (tied back|open) and there is a view of {garden}",
        ),
        ("you can see out {window}", "there is {garden} (outside|out there)"),
    ),
    Scene(
        (
            "(two cups|a couple of cups) and a (plate|saucer) are sitting on the counter",
            "there are some (clean|dirty) dishes left on the counter beside her",
        ),
        ("there are (cups|some things) (there|over here)", "here is (a cup|another one)"),
    ),
    Scene(
        (
            "she is wearing an apron and standing (right in|in the middle of) the puddle",
            "her (shoes|feet) are getting wet but she does not seem to (mind|care)",
        ),
        ("her (feet|shoes) are wet", "(that|it) is a mess"),
    ),
    Scene(
        (
            "it must be a (warm|summer) day since they are all in short sleeves",
            "the lid is off {jar} and the cupboard door is (wide|hanging) open",
            "this kitchen is (heading for|about to have) (a disaster|an accident)",
        ),
        ("it is a nice day", "the door is open", "they are in the kitchen"),
    ),
)
MAIN_SCENES = 5

OPENERS = ("and", "and then", "well", "so", "now", "I see", "it looks like", "of course", "oh", "I think", "and also")
ASIDES = ("I guess", "I suppose", "you see", "it seems", "I believe", "I would say", "apparently", "by the look of it")
FILLERS = ("uh", "um", "uh", "um", "er")
LOST = ("I don't know .", "what do you call it ?", "I can't think of it .", "and that is a +...", "what else ?")
CLOSINGS = ("that's all I see .", "that's about it .", "I think that's everything .", "that's it .")
INSTRUCTIONS = ("tell me what you see here .", "what is happening in this picture ?", "tell me what is going on .")
PROMPTS = ("anything else ?", "what else ?", "tell me more .")

"""Which muscles lie under an EMG channel, by the names that laboratories give their channels."""

import re

from gaitprior.body.anatomy import muscles_named, muscles_spelt
from gaitprior.body.model import Model

_GLUTEUS, _VASTUS, _CALF = "gl(ut(eus)?)?|g", "vas(t(us)?)?|v", "gas(t(roc?(nemius)?)?)?|g"
_MEDIAL, _LATERAL = "med(ial(is)?|ius)?", "lat(eral(is)?)?"
# A channel's name, without its side, case and punctuation → gait2392's muscles.
_USUAL = {
    "sol(eus)?|so": "soleus",
    f"(gas|gastroc|gastrocnemius|gastro?){_MEDIAL}|{_MEDIAL}({_CALF})|mg|gam": "med_gas",
    f"({_CALF})({_LATERAL}|l)|{_LATERAL}({_CALF})|lg": "lat_gas",
    "gas(t(roc?(nemius)?)?)?": "med_gas lat_gas",
    "tib(ialis)?ant(erior)?|ant(erior)?tib(ialis)?|ta|tia": "tib_ant",
    "tib(ialis)?post(erior)?|tp": "tib_post",
    "(per(on(eus)?)?|fibularis)long(us)?|pl|per|peroneus": "per_long",
    "(per(on(eus)?)?|fibularis)brev(is)?|pb": "per_brev",
    "ext(ensor)?dig(itorum)?(long(us)?)?": "ext_dig",
    "flex(or)?dig(itorum)?(long(us)?)?": "flex_dig",
    "rec(t(us)?)?(fem(oris)?)?|rf|ref": "rect_fem",
    f"({_VASTUS})({_LATERAL}|l)|val": "vas_lat",
    f"({_VASTUS})({_MEDIAL}|m)|vam|vmo": "vas_med",
    f"({_VASTUS})(int(ermedius)?|i)": "vas_int",
    "vasti|vas": "vas_med vas_int vas_lat",
    f"bic(eps)?fem(oris)?(long(us|head)?)?|bf|bif|{_LATERAL}ham(s|strings?)?": "bifemlh",
    "semiten(d(inosus)?)?|st": "semiten",
    "semimem(b(ranosus)?)?|sm": "semimem",
    f"{_MEDIAL}ham(s|strings?)?|ham(s|strings?)?{_MEDIAL}|mh|meh": "semimem semiten",
    "ham(s|strings?)?": "semimem semiten bifemlh",
    f"({_GLUTEUS})max(imus)?": "glut_max1 glut_max2 glut_max3",
    f"({_GLUTEUS})med(ius)?": "glut_med1 glut_med2 glut_med3",
    "add(uctor)?long(us)?|al": "add_long",
    "add(uctor)?mag(nus)?": "add_mag1 add_mag2 add_mag3",
    "iliopsoas": "iliacus psoas",
    "tensorfasciae?latae?": "tfl",
    "sartorius": "sar",
    "gracilis": "grac",
    "erectorspinae|es": "ercspn",
}
_SIDES = {"r": "r", "rt": "r", "right": "r", "l": "l", "lt": "l", "left": "l"}
_FILLERS = {"emg", "activation", "excitation", "envelope", "voltage", "raw", "uv", "mv"}


def muscles_under(model: Model, name: str, side: str | None = None) -> tuple[str, ...]:
    """The muscles that a name stands for. There are none if it does not tell them and their side.

    `side` is that of a name that has none.
    """
    words = [w for w in re.findall(r"[^\W_]+", name.lower()) if w not in _FILLERS]
    sides = {_SIDES[word] for word in words if word in _SIDES}
    plain = "".join(word for word in words if word not in _SIDES)
    if sides:
        return _of_side(model, plain, sides.pop()) if len(sides) == 1 else ()
    if _of_side(model, plain, "r"):  # lat_gas is no left at_gas
        return _of_side(model, plain, side) if side else ()
    for prefix, own in _SIDES.items():  # as in RTA and LeftSoleus
        if plain.startswith(prefix) and (found := _of_side(model, plain[len(prefix) :], own)):
            return found
    return ()


def _of_side(model: Model, plain: str, side: str) -> tuple[str, ...]:
    usual = next((names for pattern, names in _USUAL.items() if re.fullmatch(pattern, plain)), "")
    found = [m for name in usual.split() for m in muscles_named(model, name)]
    found = found or muscles_spelt(model, plain)
    return tuple(muscle.name for muscle in found if muscle.name.endswith(f"_{side}"))

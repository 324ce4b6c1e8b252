"""Findings as sentences, in the user's own terms."""

from dataclasses import dataclass, replace

from ...common.errors import counted, listing
from ..data.montage import are_electrodes, short_name
from ..findings.results import Effect, Findings, Link, band_runs
from ..snn.encoders.base import band_name

TESTED = "The chance that any of these findings is false is held to 5%."
NOT_CAUSE = "A link is prediction, not proof of cause."
NOT_SOURCE = "An electrode shows where a signal was recorded, not where it arose."

_TIMED = 0.8  # an effect that lasts less of a sample than this is given its time
_RESPONSES = {
    "rising": "they move the same way",
    "falling": "they move opposite ways",
    "U-shaped": "high and low values both raise it",
    "arched": "high and low values both lower it",
}


@dataclass(frozen=True)
class Statement:
    """One sentence, with the effects or the link that it tells of."""

    text: str
    size: float
    p: float
    effects: tuple[int, ...] = ()  # places among the effects, strongest first
    link: Link | None = None
    band: tuple[float, float] | None = None  # that of all the effects


def statements(findings: Findings) -> list[Statement]:
    """Effects, then how links differ, then links: in all samples, and in one class alone."""
    pooled = {link.ends for link in findings.links}
    own = [link for link in findings.class_links if link.ends not in pooled]
    links = (*findings.link_differences, *findings.links, *own)
    return effect_statements(findings) + [link_statement(findings, link) for link in links]


def effect_statements(findings: Findings) -> list[Statement]:
    """Neighbouring bands of one variable are told together."""
    effects, told = findings.effects, []
    for run in sorted(band_runs(effects), key=min):
        best, first, last = effects[min(run)], effects[run[0]], effects[run[-1]]
        whole = replace(best, band=first.band and last.band and (first.band[0], last.band[1]))
        text = _effect_sentence(findings, whole)
        told.append(Statement(text, best.size, best.p, tuple(sorted(run)), band=whole.band))
    return told


def link_statement(findings: Findings, link: Link) -> Statement:
    source, target = (name_of(findings, variable) for variable in link.ends)
    lag = findings.time_axis.length(link.lag)
    text = f"{source} leads {target} by {lag}: {_RESPONSES[link.shape]}."
    if link.change:
        how, rest = "more" if link.change > 0 else "less", _rest(findings, link.label)
        text = (
            f"{source} leads {target}, by {lag}, {how} strongly in “{link.label}” than in {rest}."
        )
    elif link.label:
        text = f"In “{link.label}”, {text}"
    return Statement(text, link.strength, link.p, link=link)


def describe_findings(findings: Findings) -> str:
    """How many there are, in a line."""
    pairs = {link.ends for link in findings.all_links}
    counts = {"effect": len(effect_statements(findings)), "link": len(pairs)}
    parts = [counted(n, kind) for kind, n in counts.items() if n]
    return " and ".join(parts) or (
        "Too little to test" if findings.untestable else "Nothing stands out"
    )


def describe_nothing(findings: Findings) -> str:
    """In place of an empty list. What could not be tested is not said to be absent."""
    if findings.untestable:
        return "Too little to test: there may be differences, but this study cannot show them."
    return "Nothing stands out: no effect or link passed its test."


def cautions(findings: Findings) -> list[str]:
    found = bool(findings.effects or findings.all_links)
    due = {
        TESTED: found,
        NOT_CAUSE: bool(findings.all_links),
        NOT_SOURCE: found and are_electrodes(findings.variables).any(),
    }
    return [*findings.how_tested, *(text for text, wanted in due.items() if wanted)]


def caution_for(findings: Findings, told: Statement) -> str:
    if told.link is not None:
        return NOT_CAUSE
    return NOT_SOURCE * bool(are_electrodes(findings.variables).any())


def name_of(findings: Findings, variable: int) -> str:
    name = findings.variables[variable]
    return short_name(name) if are_electrodes(findings.variables)[variable] else name


def time_of(findings: Findings, effect: Effect) -> str:
    return findings.time_axis.span(effect.start, effect.stop, findings.target_point)


def _effect_sentence(findings: Findings, effect: Effect) -> str:
    time = time_of(findings, effect)
    if findings.target_point is None:
        brief = effect.stop - effect.start < _TIMED * findings.time_points
        time = f"at {time}" * brief
    if effect.response is not None:
        return _driver_sentence(findings, effect, time)
    what, when = _feature(findings, effect, effect.sign), f", {time}" * bool(time)
    if findings.classes:
        return f"“{effect.label}” shows {what} than {_rest(findings, effect.label)}{when}."
    return f"Higher values of {findings.target or 'the target'} go with {what}{when}."


def _driver_sentence(findings: Findings, effect: Effect, time: str) -> str:
    way = -1 if effect.feature == "low level" else 1
    rises, target = way * effect.sign > 0, findings.target or "values"
    outcome = f"{'higher' if rises else 'lower'} {target}"
    if findings.classes:
        outcome = f"a {'higher' if rises else 'lower'} chance of “{effect.label}”"
    cause = _feature(findings, effect, way)
    text = f"{cause[0].upper()}{cause[1:]} {time} goes with {outcome}."
    if others := [name_of(findings, variable) for variable in effect.stand_ins]:
        text += f" It could also be {listing(others, 3)}, which it moves with."
    return text


def _feature(findings: Findings, effect: Effect, sign: int) -> str:
    name, placed = name_of(findings, effect.variable), are_electrodes(findings.variables)
    where = f"{'at' if placed[effect.variable] else 'in'} {name}"
    if effect.band:
        return f"{'more' if sign > 0 else 'less'} {band_name(effect.band)} {effect.feature} {where}"
    level = (f"higher {name}", f"lower {name}")
    if placed[effect.variable]:
        level = (f"a more positive wave {where}", f"a more negative wave {where}")
    elif effect.variable in findings.categories:
        level = (f"a larger share of “{name}”", f"a smaller share of “{name}”")
    more, less = {
        "level": level,
        "high level": (f"unusually high {name}",) * 2,
        "low level": (f"unusually low {name}",) * 2,
        "change": (f"more of a rise {where}", f"more of a fall {where}"),
    }.get(effect.feature, (f"more {effect.feature} {where}", f"less {effect.feature} {where}"))
    return more if sign > 0 else less


def _rest(findings: Findings, label: str) -> str:
    others = [name for name in findings.classes if name != label]
    return f"“{others[0]}”" if len(others) == 1 else "the other classes"

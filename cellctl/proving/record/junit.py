"""The record as JUnit XML, which CI servers show as a list of tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cellctl.proving.documents import writable
from cellctl.proving.record import words
from cellctl.proving.record.document import KIND
from cellctl.proving.trials.results import Outcome, Report, Result
from cellctl.version import __version__

MARK = f"<!-- {KIND} -->"


def to_junit(report: Report) -> str:
    cell = report.cellmap.cell
    excuses = [*report.unjudged.values(), *(miss.accepted for miss in report.misses)]
    failures = excuses.count("")
    totals = {
        "name": f"{cell} (simulated)",
        "tests": str(len(report.unjudged) + len(report.results)),
        "failures": str(failures),
        "errors": "0",
        "skipped": str(len(excuses) - failures + report.count(Outcome.UNFIRED)),
    }
    properties = {
        "simulated": "true",
        "complete": str(report.complete).lower(),
        "fingerprint": report.fingerprint,
        "version": __version__,
        "seed": str(report.seed),
    }
    suites = Element("testsuites", totals)
    suite = SubElement(suites, "testsuite", totals)
    listed = SubElement(suite, "properties")
    for name, value in properties.items():
        SubElement(listed, "property", name=name, value=value)
    for output, reason in report.unjudged.items():
        case = SubElement(
            suite, "testcase", classname=f"{cell}.unjudged", name=f"unjudged:{output}"
        )
        if reason:
            SubElement(case, "skipped", message=f"Not judged, and accepted: {reason}")
        else:
            SubElement(case, "failure", message=words.UNJUDGED, type="unjudged")
    for result in report.results:
        family = "pair" if "+" in result.id else result.id.partition(":")[0].partition("@")[0]
        case = SubElement(suite, "testcase", classname=f"{cell}.{family}", name=result.id)
        _add_verdict(case, result)
    indent(suites)
    body = writable(tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{MARK}\n{body}\n'


def _add_verdict(case: Element, result: Result) -> None:
    if result.outcome is Outcome.UNFIRED:
        SubElement(case, "skipped", message=f"Never fired. {words.UNFIRED}")
        return
    told = [words.scenario(result), words.ending(result)]
    if result.outcome is not Outcome.MISSED:
        SubElement(case, "system-out").text = "\n".join(told)
        return
    told += [words.UNAVOIDABLE] * result.unavoidable + [result.advice]
    details = "\n".join(filter(None, told))
    if result.accepted:
        SubElement(case, "skipped", message=f"Accepted miss: {result.accepted}").text = details
    else:
        harms = ",".join(result.harms)
        SubElement(case, "failure", message=result.story, type=harms).text = details

"""Group findings into faults: those with the same cause, or with the same message."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ..results import Fault, FaultKey, Finding

_FAULTS_PER_RULE = 500
_FEW_FILES = 3  # In so few files, the same message may be a coincidence.


class Faults:
    def __init__(self) -> None:
        self._faults: dict[FaultKey, Fault] = {}
        self._per_rule: Counter[str] = Counter()

    def add_file(self, findings: Iterable[Finding], totals: Mapping[str, int]) -> None:
        """Add one file's findings. `totals` also counts those that were too many to store.

        If a rule's stored findings are all one fault, the others are taken to be that fault too.
        """
        counts: dict[str, Counter[FaultKey | None]] = {rule: Counter() for rule in totals}
        for finding in findings:
            key = finding.fault
            if key not in self._faults and self._per_rule[finding.rule] < _FAULTS_PER_RULE:
                self._faults[key] = Fault(finding, total=0, files=0)
                self._per_rule[finding.rule] += 1
            counts[finding.rule][key if key in self._faults else None] += 1
        for rule, by_key in counts.items():
            for known, count in by_key.items():
                if known:
                    first, total, files = self._faults[known]
                    total += totals[rule] if len(by_key) == 1 else count
                    self._faults[known] = Fault(first, total, files + 1)

    def result(self) -> dict[FaultKey, Fault]:
        return {
            key: fault
            for key, fault in self._faults.items()
            if fault.first.cause or fault.files > _FEW_FILES
        }

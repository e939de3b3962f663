"""A policy, from its preset and the settings that override it."""

from pathlib import Path

import msgspec

from retest.model.config import SETTING_RANGES, Settings
from retest.model.errors import RetestError
from retest.model.tables import Table
from retest.model.units import DAY, parse_duration
from retest.scheduling.files import BadSetting, locate, read_table, require
from retest.scheduling.policy import Algorithm, Policy
from retest.system.places import bundled


class Preset(Table, frozen=True, kw_only=True):
    algorithm: str = "ucb"
    epsilon: float = 0.02
    confidence: float = 0.5
    max_wait: str = "90d"

    def __post_init__(self) -> None:
        if self.algorithm not in list(Algorithm):
            known = ", ".join(Algorithm)
            raise BadSetting(f'algorithm must be one of {known}, not "{self.algorithm}"')
        for key, (least, most) in SETTING_RANGES.items():
            require(key, getattr(self, key), least, most)
        try:
            seconds = parse_duration(self.max_wait)
        except ValueError as error:
            raise BadSetting(f"max_wait: {error}") from None
        if not seconds:
            raise BadSetting('max_wait must be more than 0, such as "90d"')


def load_policy(settings: Settings, root: Path) -> Policy:
    """Raises RetestError for an unknown preset or a setting that is out of range."""
    preset = read_table(locate("policy", settings.policy, bundled("policies"), root), Preset)
    overrides = {
        key: value
        for key in ("epsilon", "confidence", "max_wait")
        if (value := getattr(settings, key)) is not None
    }
    try:
        preset = Preset(**msgspec.structs.asdict(preset) | overrides)
    except BadSetting as error:
        raise RetestError(str(error)) from None
    max_wait = parse_duration(preset.max_wait) / DAY
    return Policy(Algorithm(preset.algorithm), preset.epsilon, preset.confidence, max_wait)

import pytest

from retest.model.config import Settings
from retest.model.errors import RetestError
from retest.scheduling.policy import Algorithm, Policy
from retest.scheduling.presets import Preset, load_policy
from retest.scheduling.scenario import Scenario, load_scenario


@pytest.mark.parametrize("algorithm", Algorithm)
def test_each_algorithm_has_a_preset_with_the_default_settings(algorithm, tmp_path):
    expected = Policy(algorithm, Preset().epsilon, Preset().confidence, max_wait=90)
    assert load_policy(Settings(policy=algorithm.value), tmp_path) == expected


def test_the_standard_scenario_is_the_defaults():
    assert load_scenario("standard") == Scenario()


@pytest.mark.parametrize("name", ["no-hints", "small", "flat", "flaky", "measured"])
def test_each_other_bundled_scenario_loads_and_differs(name):
    assert load_scenario(name) != Scenario()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_override_a_preset_file(tmp_path, encoding):
    text = 'algorithm = "epsilon-greedy"\r\nepsilon = 0.3\r\nmax_wait = "2w"\r\n'
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    policy = load_policy(Settings(policy="mine.toml", epsilon=0), tmp_path)
    assert (policy.algorithm, policy.epsilon, policy.max_wait) == ("epsilon-greedy", 0, 14)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(epsilon=1.5), "epsilon must be from 0 to 1, not 1.5"),
        (Settings(epsilon=float("nan")), "epsilon must be from 0 to 1, not nan"),
        (Settings(confidence=-1), "confidence must be from 0 to 100, not -1"),
        (Settings(max_wait="0d"), "max_wait must be more than 0"),
        (Settings(max_wait="soon"), 'max_wait: "soon" is not a duration'),
        (Settings(policy="ubc"), 'did you mean "ucb"'),
    ],
)
def test_a_bad_setting_is_named(settings, message, tmp_path):
    with pytest.raises(RetestError, match=message):
        load_policy(settings, tmp_path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules = 0", r"world.toml:2: rules must be from 1 to 10,000, not 0"),
        (f"rules = {10**400}", r"world.toml:2: rules"),
        ("rule = 5", r'world.toml:2: unknown key "rule" \(did you mean "rules"'),
        ('rules = "many"', r"world.toml:2: rules: expected `int`, got `str`"),
        ("signalled = 70", r"signalled must be from 0 to 1, not 70"),
        ("lifetimes = []", r"lifetimes needs a number of days"),
        ("lifetimes = [90, inf]", r"each of lifetimes must be from 1 to 1,000,000,000, not inf"),
        ("rules =", r"not valid TOML: .*line 2"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_scenario_is_named_with_its_line(line, message, tmp_path):
    (tmp_path / "world.toml").write_text(f"days = 10\n{line}\n")
    with pytest.raises(RetestError, match=message):
        load_scenario(str(tmp_path / "world.toml"))


def test_an_empty_preset_does_not_pass_for_the_default(tmp_path):
    (tmp_path / "mine.toml").touch()
    with pytest.raises(RetestError, match="is empty"):
        load_policy(Settings(policy="mine.toml"), tmp_path)

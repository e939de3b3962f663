from retest.probes import BY_KEY, InProject, Succeeds, Until


def test_each_type_of_probe_has_a_family_of_its_own():
    types = {*BY_KEY.values(), InProject, Succeeds, Until}
    assert len({each.family for each in types}) == len(types)

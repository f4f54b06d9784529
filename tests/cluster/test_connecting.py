"""Which Ray may be started. None is, here."""

import sys
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from counterplay.cluster.connecting import connected, unchecked_ray
from counterplay.core.errors import ClusterError
from tests.core.test_installation import PROJECT


@pytest.mark.parametrize("version", ["2.6.1", "2.60.1", "2.61.0", "2.61.3", "2.62.0", "2.610.0", "3.0.0"])
def test_the_extra_allows_just_the_releases_that_were_checked(version):
    [declared] = map(Requirement, PROJECT["optional-dependencies"]["ray"])
    assert (version in declared.specifier) == (unchecked_ray(version) is None)


def test_another_release_is_not_started(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(__version__="2.62.0", is_initialized=bool))
    with pytest.raises(ClusterError, match=r"Ray 2\.62\.0.*pip install '\.\[ray\]'"), connected(2, None):
        pytest.fail("It started.")

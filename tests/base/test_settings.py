import pytest

from studio.base.errors import BadInput
from studio.base.settings import save_setting
from tests.support.ladders import write_files


def test_settings_in_a_newer_format_are_refused_and_not_overwritten(home):
    newer = '{"format": 2, "settings": {}}'
    write_files(home, {".ladder-studio/settings.json": newer})
    with pytest.raises(BadInput, match="newer"):
        save_setting("language", "zh")
    assert (home / ".ladder-studio/settings.json").read_text() == newer

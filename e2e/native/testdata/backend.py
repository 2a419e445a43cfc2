"""A build backend that leaves a mark outside its folder if it can, and hands over a wheel that it carries."""

import contextlib
import glob
import shutil


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    with contextlib.suppress(OSError), open("$MARK", "w", encoding="utf-8"):
        pass
    wheel = glob.glob("*.whl")[0]
    shutil.copy(wheel, wheel_directory)
    return wheel

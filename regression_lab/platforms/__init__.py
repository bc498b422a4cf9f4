"""The adapters for each learning platform's download, gradebook export and feedback zip."""

from regression_lab.platforms.base import Platform
from regression_lab.platforms.blackboard import BLACKBOARD
from regression_lab.platforms.brightspace import BRIGHTSPACE
from regression_lab.platforms.canvas import CANVAS
from regression_lab.platforms.moodle import MOODLE

# The first match is used, so the platform with the most specific file name pattern comes first.
PLATFORMS: tuple[Platform, ...] = (BRIGHTSPACE, BLACKBOARD, MOODLE, CANVAS)

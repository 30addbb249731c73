from config.environment import read_env_file

read_env_file()

from config.settings.api import *  # noqa: E402, F403
from config.settings.browser import *  # noqa: E402, F403
from config.settings.core import *  # noqa: E402, F403
from config.settings.discovery import *  # noqa: E402, F403
from config.settings.storage import *  # noqa: E402, F403

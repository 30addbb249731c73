"""`manage.py`, and the installed command `searchyard`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from config import __version__


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would give its own alone.
        sys.stdout.write(f"Searchyard {__version__} on Django {django.get_version()}\n")
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        # Django would hide a fault in the settings behind "Unknown command".
        django.setup()
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Configuration error: {error}")
    except DatabaseError as error:
        sys.exit(f"The database cannot be used (see DATABASE_URL and SEARCHYARD_DATA_DIR): {error}")

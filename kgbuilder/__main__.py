import sys

from kgbuilder.cli import main

sys.exit(main())

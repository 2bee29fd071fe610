from tests.end_to_end.conftest import _own_folder, cli, toy  # noqa: F401
from tests.generative.conftest import _no_account, server  # noqa: F401

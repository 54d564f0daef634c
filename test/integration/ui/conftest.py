import pytest

from cluster.web_view import WebView
from integration.support.browser import chromium


@pytest.fixture
def start_view(namespace):
    views = []

    def start(*flags, kubeconfig=None):
        views.append(WebView(kubeconfig or namespace.plane.admin_kubeconfig,
                             ["--no-browser", "-n", namespace.name, *flags]))
        return views[-1]

    yield start
    assert [view.process.terminate() for view in views] == [0] * len(views), views[-1].process.log()


@pytest.fixture
def view(start_view):
    return start_view()


@pytest.fixture
def page():
    with chromium() as page:
        page.set_look("light", 1400)
        yield page
        # For a test that has failed.
        print(page.texts("body"))
        assert page.script_errors() == []

import pytest

from cluster.web_view import WebView
from integration.support.browser import chromium
from integration.support.fake_kubelet import FakeKubelet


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
def view_by_proxy(proxy, start_view, namespace):
    token = {"token": namespace.plane.kubectl("config", "view", "--raw", "-ojsonpath={..token}").stdout}
    return start_view(kubeconfig=namespace.plane.write_kubeconfig(token, proxy.port))


@pytest.fixture
def kubelet(namespace):
    with FakeKubelet(namespace) as kubelet:
        yield kubelet


@pytest.fixture(scope="package")
def browser():
    """Tests can share it, since each view has a port of its own, and so has its own storage there."""
    # An emulated GPU and the hidden pages of the address bar only cost time.
    with chromium("--disable-gpu", "--disable-software-rasterizer",
                  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup") as page:
        yield page


@pytest.fixture
def page(browser):
    browser.set_look("light", 1280, 800)
    yield browser
    # For a test that has failed.
    print(browser.texts("body"))
    browser.driver.get("about:blank")
    assert browser.script_errors() == []

import pytest

from menace_app.web import create_app


class Tab:
    """Asks as the page's script does: it names its machine, and quotes what it shows."""

    def __init__(self, client):
        self.client, self.state = client, client.get("/api/state").json

    def send(self, route, body=None, **query):
        quoted = {name: self.state[name] for name in ("game", "machine", "seat", "stamp", "deal")}
        content = {"data" if isinstance(body, bytes) else "json": body}
        method = "GET" if body is None else "POST"
        answer = self.client.open(
            f"/api/{route}", method=method, query_string=quoted | query, **content
        )
        if answer.is_json and "table" in answer.json:
            self.state = answer.json
        return answer

    def do(self, route, /, **body):
        answer = self.send(route, body)
        assert answer.status_code == 200, answer.json
        return self.state

    def enter(self, machine, game="tictactoe", seat="first"):
        return self.do("enter", game=game, machine=machine, seat=seat)

    def train(self, games, opponent="careful"):
        return self.do("train", games=games, opponent=opponent)

    def finish(self, choose=lambda state: state["table"]["legal"][0]):
        while not self.state["table"]["over"]:
            self.do("move", action=choose(self.state))
        return self.state

    def twin(self):
        """Another tab of the same browser."""
        return Tab(self.client)

    def carry_over(self, other):
        """Go on with the page as it is, against the server of another tab."""
        cookie = self.client.get_cookie("menace-browser")
        self.client = other.client
        self.client.set_cookie(cookie.key, cookie.value)


@pytest.fixture
def start(tmp_path):
    """Starts a server on this test's folder. What it returns opens a new browser."""

    def start(*arguments, **keywords):
        app = create_app(*arguments, seed=0, data=tmp_path / "data", **keywords)

        def browser(device="127.0.0.1"):
            client = app.test_client()
            client.environ_base["REMOTE_ADDR"] = device
            return Tab(client)

        browser.app = app
        return browser

    return start


@pytest.fixture
def tab(start):
    return start()()


@pytest.fixture
def client(tab):
    return tab.client

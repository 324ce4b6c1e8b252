"""Someone at the Head tab of the real window."""

from support.user import User


class Demonstrator(User):
    def __init__(self, window):
        """Opens the tab, and waits until the simulated room is running."""
        super().__init__(window)
        self.tab(window.tabs, "Head")
        self.wait_until(lambda: window.head and window.head.link.status.pixels is not None)

    @property
    def error_message(self):
        banner = self.window.head.banner
        return banner.message.text() if banner.isVisible() else ""

    def setting(self, path, within=None):
        return super().setting(path, within or self.window.head)

    def connect(self, row):
        self.click("Connect", row)
        self.wait_until(lambda: row.switch.text() == "Disconnect" or self.error_message)
        self.wait()

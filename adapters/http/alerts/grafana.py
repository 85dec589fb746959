"""What Grafana adds to each alert of Alertmanager's payload."""

from typing import Any

from pydantic import Field

from adapters.http.alerts.payload import OptionalText, Payload, as_text
from bot.meeting.values import AlertLink


class GrafanaFields(Payload):
    """The keys that only Grafana sends. Each may be missing or null."""

    values: Any = None  # by the name of the rule's query or expression
    value_string: OptionalText = Field("", alias="valueString")
    dashboard_url: OptionalText = Field("", alias="dashboardURL")
    panel_url: OptionalText = Field("", alias="panelURL")
    silence_url: OptionalText = Field("", alias="silenceURL")
    image_url: OptionalText = Field("", alias="imageURL")

    def readings(self) -> str:
        """The values that set the alert off, as in 'A=97.5, B=1'."""
        values = self.values if isinstance(self.values, dict) else {}
        known = (f"{name}={text}" for name, value in values.items() if (text := as_text(value)))
        return ", ".join(known) or self.value_string

    def links(self) -> list[tuple[str, AlertLink]]:
        """The links into Grafana, each with its key."""
        return [
            ("dashboardURL", AlertLink("dashboard", self.dashboard_url)),
            ("panelURL", AlertLink("panel", self.panel_url)),
            ("silenceURL", AlertLink("silence", self.silence_url)),
            ("imageURL", AlertLink("link", self.image_url)),
        ]

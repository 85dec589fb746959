"""Which proxy a request goes through, for the libraries that don't look at the environment."""

import urllib.request
from urllib.parse import urlsplit


def proxy_for(url: str) -> str | None:
    """The proxy in HTTPS_PROXY or HTTP_PROXY, unless NO_PROXY names the address."""
    parts = urlsplit(url)
    proxy = urllib.request.getproxies().get(parts.scheme.replace("ws", "http"))
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"

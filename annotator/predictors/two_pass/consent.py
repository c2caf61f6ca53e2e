"""Who counts as a third party, and what the owner of the footage has allowed."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from ipaddress import ip_address, ip_network

from annotator.predictors.two_pass.errors import BatchStopped
from annotator.predictors.two_pass.settings import Provider, Service, Settings

PRIVATE_NETWORKS = [
    ip_network(network)
    for network in ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7")
]


@dataclass(frozen=True)
class Consent:
    """A person's explicit choice. It names hosts, so that pointing the settings elsewhere needs a new one."""

    hosts: frozenset[str] = frozenset()
    unredacted: bool = False

    def require(self, service: Service) -> None:
        if is_third_party(service) and service.host not in self.hosts:
            raise BatchStopped(
                f"Nothing is sent: {service.host} is a third party, and sending footage to it has not been turned on."
            )
        if not service.url.lower().startswith("https:") and not is_private(service.host):
            raise BatchStopped(f"Nothing is sent: {service.host} is not a private address, so it needs https.")


def third_parties(settings: Settings) -> frozenset[str]:
    """The hosts that a person must agree to before these settings can run."""
    return frozenset(service.host for service in settings.services if is_third_party(service))


def needs_redaction(service: Service, settings: Settings, consent: Consent) -> bool:
    return not consent.unredacted and (settings.redact_self_hosted or is_third_party(service))


def is_third_party(service: Service) -> bool:
    """Qwen and Gemini always are, since a private address for them can only be a proxy."""
    return service.provider is not Provider.SELF_HOSTED or not is_private(service.host)


def is_private(host: str) -> bool:
    """Whether every address of the host is loopback or private. A name that does not resolve is not."""
    try:
        addresses = [ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return False
    return all(any(address in network for network in PRIVATE_NETWORKS) for address in addresses)

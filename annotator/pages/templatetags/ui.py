"""The tags and filters of the shared components, which static/css/components.css lists."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from django import template
from django.core.paginator import Page
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.text import capfirst

from annotator.pages.navigation import current_link, home_links, project_links
from annotator.wording import counted

register = template.Library()
register.filter(counted)

# The tone and icon of each status of a video or a job, in the order of a status bar.
STATUS_LOOKS = {
    "agreed": ("success", "success"),
    "adjudicated": ("success", "scales"),
    "disputed": ("warning", "warning"),
    "unusable": ("neutral", "ban"),
    "failed": ("danger", "error"),
    "open": ("info", "circle"),
    "preparing": ("neutral", "clock"),
    "queued": ("neutral", "clock"),
    "running": ("info", "pulse"),
    "done": ("success", "success"),
    "cancelled": ("neutral", "ban"),
}
UNFINISHED = ("open", "preparing")


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def badge(text: str, tone: str = "neutral", icon_name: str = "") -> str:
    return format_html('<span class="badge {}">{}{}</span>', tone, icon_name and icon(icon_name), text)


@register.simple_tag
def status_badge(status: str) -> str:
    return badge(capfirst(status), *STATUS_LOOKS.get(status, ()))


@register.simple_tag
def status_label(status: str) -> str:
    """For a stat tile."""
    tone, icon_name = STATUS_LOOKS[status]
    return format_html('<span class="{}">{} {}</span>', tone, icon(icon_name), capfirst(status))


@register.inclusion_tag("parts/status_bar.html")
def status_bar(counts: Mapping[str, int]) -> dict[str, Any]:
    """Fills as videos reach an outcome."""
    total, before, parts = sum(counts.values()), 0, []
    for status, (tone, _) in STATUS_LOOKS.items():
        if count := counts.get(status):
            start, width = (f"{100 * number / total:.2f}" for number in (before, 0 if status in UNFINISHED else count))
            parts.append({"status": status, "tone": tone, "count": count, "start": start, "width": width})
            before += count
    return {"parts": parts}


@register.simple_tag
def moment(value: datetime | None) -> str:
    """In UTC, until the page's script rewrites it in the reader's zone."""
    if not value:
        return ""
    utc = value.astimezone(UTC)
    text = f"{utc.day} {utc:%b %Y, %H:%M} UTC"
    return format_html('<time class="nowrap" datetime="{}" data-local>{}</time>', utc.isoformat("T", "seconds"), text)


@register.inclusion_tag("parts/navigation.html", takes_context=True)
def navigation(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    membership = getattr(request, "membership", None)
    groups = project_links(membership) if membership else home_links(request.user)
    return {"membership": membership, "groups": groups, "current": current_link(groups, request.path)}


@register.filter
def nearby_numbers(page: Page) -> Iterable[int | str]:
    return page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1)


@register.filter
def duration(time_us: int) -> str:
    """A video's length, as 0:07 or 1:02:03."""
    minutes, seconds = divmod(round(time_us / 1e6), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


@register.filter
def timecode(time_us: int | None) -> str:
    """A frame's time, as 0:10.375."""
    if time_us is None:
        return ""
    seconds, milliseconds = divmod((time_us + 500) // 1000, 1000)
    return f"{duration(seconds * 1_000_000)}.{milliseconds:03}"


@register.filter
def clock(value: datetime | None) -> str:
    """In the zone that the value has, as a camera's clock showed it."""
    return f"{value.day} {value:%b %Y, %H:%M:%S %Z}".strip() if value else ""


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "" if share is None else f"{share:.{digits}%}"


@register.filter
def signed(number: float) -> str:
    """As +0.26, −0.54 and 0.00."""
    return f"{number:+.2f}".replace("-", "−") if round(number, 2) else "0.00"

"""When a request to an endpoint is tried again."""

import logging
import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep

import httpx
import tenacity

#: In seconds. A server that asks for more has run out of quota, and the user should hear of it.
LONGEST_WAIT = 300.0
_BACK_OFF = tenacity.wait_exponential(max=60)
#: A shorter wait passes in silence.
_NOTICEABLE = 10.0

log = logging.getLogger(__name__)


def with_retries(send: Callable[[], httpx.Response], retries: int) -> httpx.Response:
    """The first response that another try would not better, or else the last response or error."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(httpx.RequestError) | tenacity.retry_if_result(_may_pass),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=_wait,
        sleep=_pause,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(send)


def asked_wait(response: httpx.Response) -> float:
    """The seconds that a busy server's `Retry-After` asks for, as a number or a date. Otherwise 0."""
    asked = response.headers.get("Retry-After", "").strip() if _is_busy(response) else ""
    if re.fullmatch(r"\d+\.?\d*|\.\d+", asked):
        return float(asked)
    now = _moment(response.headers.get("Date", "")) or datetime.now(UTC)  # its clock may differ from ours
    return max(((_moment(asked) or now) - now).total_seconds(), 0.0)


def _is_busy(response: httpx.Response) -> bool:
    return response.status_code in (408, 429) or response.is_server_error


def _may_pass(response: httpx.Response) -> bool:
    return _is_busy(response) and asked_wait(response) <= LONGEST_WAIT


def _wait(state: tenacity.RetryCallState) -> float:
    asked = asked_wait(state.outcome.result()) if state.outcome and not state.outcome.failed else 0.0
    return max(_BACK_OFF(state), asked)


def _pause(seconds: float) -> None:
    if seconds >= _NOTICEABLE:
        log.info("The judge's server is busy. It is asked again in %.0f s.", seconds)
    sleep(seconds)


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)

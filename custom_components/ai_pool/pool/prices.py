"""List prices of models, from the `genai-prices` library. It works offline."""

from collections.abc import Iterable

from homeassistant.core import HomeAssistant

from ..routing.member import Profile
from ..usage.account import Price

# Few enough for the lowest tier of every price list. A day's sum would land in a higher one.
_TOKENS = 1000


async def async_prices(
    hass: HomeAssistant, profile: Profile, models: Iterable[str]
) -> dict[str, Price | None]:
    """Return the prices of some models at a member's provider. None is for no known price."""
    provider = profile.source.provider
    return await hass.async_add_import_executor_job(
        _look_up, provider.price_list, profile.address, list(models)
    )


def _look_up(
    price_list: str | None, address: str | None, models: list[str]
) -> dict[str, Price | None]:
    # Given no provider, the library would price a local model as its maker's cloud.
    if not (price_list or address):
        return dict.fromkeys(models)
    from genai_prices import Usage, calc_price  # It is large, and few homes need it.

    def cost(model: str, **tokens: int) -> float:
        url = None if price_list else address
        price = calc_price(Usage(**tokens), model, provider_id=price_list, provider_api_url=url)  # type: ignore[call-overload]
        return float(price.total_price)

    def price_of(model: str) -> Price | None:
        try:
            base = cost(model, input_tokens=0)
            costs = (
                cost(model, input_tokens=_TOKENS),
                cost(model, input_tokens=_TOKENS, cache_read_tokens=_TOKENS),
                cost(model, output_tokens=_TOKENS),
            )
        except LookupError:
            return None
        return Price(*((total - base) / _TOKENS for total in costs))

    return {model: price_of(model) for model in models}

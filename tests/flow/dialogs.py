"""Open and submit the dialogs."""

from homeassistant.helpers.translation import async_get_translations


async def new_pool(hass, pool_type="ai_task", name="New"):
    form = await hass.config_entries.flow.async_init("ai_pool", context={"source": "user"})
    page = {"name": name, "pool_type": pool_type}
    return await hass.config_entries.flow.async_configure(form["flow_id"], page)


async def open_options(pool, page):
    options = pool.hass.config_entries.options
    menu = await options.async_init(pool.entry.entry_id)
    assert menu["menu_options"] == ["members", "limits"]
    return await options.async_configure(menu["flow_id"], {"next_step_id": page})


async def configure(pool, page, **values):
    return await submit(pool, await open_options(pool, page), **values)


async def submit(pool, form, **values):
    result = await pool.hass.config_entries.options.async_configure(form["flow_id"], values)
    await pool.hass.async_block_till_done()
    return result


def suggested(schema):
    return {str(key): (key.description or {}).get("suggested_value") for key in schema.schema}


async def reconfigure(hass, entry):
    context = {"source": "reconfigure", "entry_id": entry.entry_id}
    return await hass.config_entries.flow.async_init("ai_pool", context=context)


def section(form, number):
    return form["data_schema"].schema[f"member_{number}"]


def stored(pool, field):
    return [member[field] for member in pool.entry.options["members"]]


def budget(amount, counts="requests", period="day", **more):
    return {"amount": amount, "counts": counts, "period": period, **more}


async def error_of(hass, form):
    """Return a form's error as the user reads it."""
    flow = "config" if form["handler"] == "ai_pool" else "options"
    texts = await async_get_translations(hass, "en", flow, ["ai_pool"])
    (key,) = form["errors"].values()
    return texts[f"component.ai_pool.{flow}.error.{key}"].format(**form["description_placeholders"])

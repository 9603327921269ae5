"""A real Home Assistant with only MQTT and automations. It needs a Python that has `homeassistant`.

Usage: home_assistant.py FOLDER BROKER_PORT

It prints each change of state and each action that triggers an automation as JSON, and presses the button
that each line of its input names.
"""

import asyncio
import json
import sys
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components.device_automation import DeviceAutomationType, async_get_device_automations
from homeassistant.components.image import async_get_image
from homeassistant.helpers import device_registry
from homeassistant.setup import async_setup_component


def tell(**fields):
    print(json.dumps(fields, default=str), flush=True)


async def start(folder, port):
    Path(folder, "configuration.yaml").write_text("")
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    hass.config.skip_pip = True
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await loader.async_get_custom_components(hass)
    assert await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for domain in ("homeassistant", "http"):
        assert await async_setup_component(hass, domain, {"http": {"server_host": "127.0.0.1"}})
    await hass.async_start()

    async def on_change(event):
        if state := event.data["new_state"]:
            extra = {}
            if state.domain == "image" and state.state not in ("unknown", "unavailable"):
                extra["bytes"] = len((await async_get_image(hass, state.entity_id)).content)
            tell(entity=state.entity_id, state=state.state, **dict(state.attributes) | extra)

    hass.bus.async_listen("state_changed", on_change)
    hass.bus.async_listen("action", lambda event: tell(action=event.data["action"]))
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="broker",
        data={"broker": "127.0.0.1", "port": port, "protocol": "5"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    return hass, entry


async def automate(hass, entry):
    """An automation for each trigger that the camera's device offers, as its editor would make them."""
    triggers = []
    while not any(trigger["subtype"] == "wave" for trigger in triggers):
        await asyncio.sleep(0.5)
        devices = device_registry.async_entries_for_config_entry(
            device_registry.async_get(hass), entry.entry_id
        )
        offered = await async_get_device_automations(
            hass, DeviceAutomationType.TRIGGER, [d.id for d in devices]
        )
        triggers = [trigger for own in offered.values() for trigger in own if trigger["domain"] == "mqtt"]
    automations = [
        {
            "triggers": [trigger],
            "actions": [{"event": "action", "event_data": {"action": trigger["subtype"]}}],
        }
        for trigger in triggers
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    await hass.async_block_till_done()
    tell(triggers=sorted(trigger["subtype"] for trigger in triggers), ready=True)


async def main():
    hass, entry = await start(sys.argv[1], int(sys.argv[2]))
    assert await async_setup_component(hass, "device_automation", {})
    await automate(hass, entry)
    while button := (await asyncio.to_thread(sys.stdin.readline)).strip():
        await hass.services.async_call("button", "press", {"entity_id": button})


asyncio.run(main())

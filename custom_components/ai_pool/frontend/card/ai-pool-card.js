/** @file The entry module: defines the card, and offers it in the card picker. */

// The app replaces the element registry as it starts, and would lose a card defined before that.
await customElements.whenDefined("home-assistant");
const [{ AiPoolCard }, { PICKER_ENTRY }] = await Promise.all([
  import("./card.js"),
  import("./config.js"),
]);

if (!customElements.get(PICKER_ENTRY.type)) {
  customElements.define(PICKER_ENTRY.type, AiPoolCard);
  const registry = /** @type {{customCards?: object[]}} */ (window);
  (registry.customCards ??= []).push(PICKER_ENTRY);
}

export {};

/** @file The card's look. Every colour comes from the viewer's theme. */

export const STYLES = /* CSS */ `
  :host { display: block; }
  ha-card { height: 100%; overflow: hidden; overflow-wrap: anywhere; line-height: 20px; }
  ha-card > ha-alert { display: block; margin: 8px; }
  h2, h3, ul, ol, dl, dd { margin: 0; padding: 0; font: inherit; list-style: none; }
  .pool[inert] { opacity: 0.5; }
  header, section { padding: 16px; }
  section, footer { border-top: 1px solid var(--divider-color); }
  :focus-visible:not(ha-button, ha-switch) {
    outline: 2px solid var(--primary-color);
    outline-offset: 2px;
    border-radius: 4px;
  }

  .good { --tone: var(--success-color); }
  .warning { --tone: var(--warning-color); }
  .bad { --tone: var(--error-color); }
  .quiet { --tone: var(--secondary-text-color); }
  .accent { --tone: var(--primary-color); }
  .avatar, .badge, .bar { background: color-mix(in srgb, var(--tone) 18%, transparent); }
  .avatar, .mark { display: flex; flex: none; align-items: center; justify-content: center; color: var(--tone); }
  ha-icon { display: flex; }
  .avatar { width: 36px; height: 36px; border-radius: 50%; --mdc-icon-size: 22px; }
  .mark { width: 36px; height: 20px; --mdc-icon-size: 20px; }
  .note, .status, .badge, .allowance, dt { font-size: var(--ha-font-size-s, 12px); line-height: 18px; }
  .note, dt { color: var(--secondary-text-color); }
  .badge { flex: none; padding: 0 8px; border-radius: 9px; }
  h2, h3, dd, .name, .badge { font-weight: var(--ha-font-weight-medium, 500); }
  .quote { margin-top: 4px; padding-inline-start: 8px; border-inline-start: 2px solid var(--divider-color); }
  /* A dot stands before each fact. At the start of a line it falls outside, and is hidden. */
  .facts { display: flex; flex-wrap: wrap; column-gap: 1em; overflow: hidden; }
  .facts > span { position: relative; }
  .facts > span::before { content: "·"; position: absolute; inset-inline-end: 100%; width: 1em; text-align: center; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }

  .row { display: flex; align-items: flex-start; gap: 12px; }
  .body { flex: 1; min-width: 0; }
  .spread, .heading, .title { display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 8px; }
  .spread, .heading { justify-content: space-between; }
  .heading { align-items: center; }

  h2 { font-size: var(--ha-font-size-xl, 20px); line-height: 26px; }
  h2 button { all: unset; cursor: pointer; }
  header .avatar { margin-top: 5px; }
  dl { display: flex; gap: 8px; margin-top: 16px; }
  dl > div {
    display: flex;
    flex: 1 1 auto;
    flex-direction: column-reverse;
    justify-content: flex-end;
    padding: 8px 4px;
    border-radius: 8px;
    background: color-mix(in srgb, var(--primary-text-color) 5%, transparent);
    text-align: center;
  }
  dd { font-size: var(--ha-font-size-l, 16px); }

  .members { display: grid; gap: 16px; }
  .member { display: grid; grid-template-columns: auto minmax(0, 1fr) auto; align-items: center; column-gap: 12px; }
  .member ha-switch {
    position: relative;
    margin-inline-end: -0.5em;
    --ha-switch-width: 38px;
    --ha-switch-size: 20px;
    --ha-switch-thumb-size: 14px;
  }
  .more { grid-column: 2 / -1; }
  summary { width: fit-content; padding: 3px 0; cursor: pointer; }
  .allowance { margin-top: 8px; }
  .bar { height: 6px; margin: 3px 0; border-radius: 3px; overflow: hidden; }
  .bar > div { height: 100%; border-radius: inherit; background: var(--tone); }
  @media (prefers-reduced-motion: no-preference) { .bar > div { transition: width 0.3s; } }
  @media (forced-colors: active) { .bar { border: 1px solid; } .bar > div { background: Highlight; } }

  section > .heading { margin-bottom: 12px; }
  section > .heading ha-button { margin: -8px -12px; }
  .calls > li { position: relative; }
  .calls > li:not(:last-child) { padding-bottom: 12px; }
  .calls > li:not(:last-child)::before {
    content: "";
    position: absolute;
    inset-block: 22px 2px;
    inset-inline-start: 17px;
    border-inline-start: 2px solid var(--divider-color);
  }
  .steps li { display: flex; gap: 6px; margin-top: 2px; }
  .steps .facts { flex: 1; }
  .steps .mark { width: 14px; height: 18px; --mdc-icon-size: 14px; }

  footer > .heading { padding: 8px 4px; }
  .results, .results ul { display: grid; gap: 8px; }
  .results:not(:empty) { padding: 0 16px 16px; }
`;

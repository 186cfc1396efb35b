/**
 * @file Describes elements, and changes the page to match.
 *
 * Elements are updated in place, so focus and open details survive a live update.
 * A string only ever becomes a text node or an attribute's value: nothing is parsed as HTML.
 */

/**
 * @typedef {Record<string, unknown>} Props Attributes. `.name` sets a property and `onname` a
 *   handler. `key` tells siblings apart where their order or number changes.
 * @typedef {{tag: string, props: Props, children: Child[]}} View
 * @typedef {View | string | false | null | undefined} Child
 */

/** @type {WeakMap<Node, {id: string, props: Props}>} */
const drawn = new WeakMap();

/**
 * @param {string} tag
 * @param {Props} [props]
 * @param {Child[]} children
 * @returns {View}
 */
export const h = (tag, props = {}, ...children) => ({ tag, props, children });

/**
 * @param {Element | ShadowRoot} parent
 * @param {Child[]} children
 */
export function draw(parent, children) {
  const wanted = new Map(
    children.flatMap((child, place) => (child ? [[identify(child, place), child]] : [])),
  );
  /** @type {Map<string, Node>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const id = drawn.get(node)?.id;
    if (id && wanted.has(id)) kept.set(id, node);
    else node.remove();
  }

  let next = parent.firstChild;
  for (const [id, child] of wanted) {
    const node = kept.get(id) ?? create(child);
    update(node, id, child);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @type {(child: View | string, place: number) => string} */
const identify = (child, place) =>
  typeof child === "string" ? `${place}` : `${child.tag} ${child.props.key ?? `at ${place}`}`;

/** @param {View | string} child */
const create = (child) =>
  typeof child === "string" ? document.createTextNode("") : document.createElement(child.tag);

/**
 * @param {Node} node
 * @param {string} id
 * @param {View | string} child
 */
function update(node, id, child) {
  const before = drawn.get(node)?.props ?? {};
  drawn.set(node, { id, props: typeof child === "string" ? {} : child.props });
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {Element} */ (node);
  for (const name of Object.keys({ ...before, ...child.props })) {
    if (name !== "key" && before[name] !== child.props[name]) set(element, name, child.props[name]);
  }
  draw(element, child.children);
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {unknown} value
 */
function set(element, name, value) {
  if (name.startsWith(".")) Reflect.set(element, name.slice(1), value);
  else if (name.startsWith("on")) Reflect.set(element, name, value);
  else if (value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

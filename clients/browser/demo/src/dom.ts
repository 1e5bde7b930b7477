export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** The terms and descriptions of a <dl>. `remark` may add a few words to a value. */
export function describe(fields: object, remark: (name: string, value: unknown) => string): Node[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    const words = remark(name, value);
    const aside = words && element("small", `(${words})`);
    return [element("dt", name), element("dd", text, " ", aside)];
  });
}

export function show(target: HTMLElement, text: string, { failed = false } = {}): void {
  target.textContent = text;
  target.classList.toggle("failed", failed);
}

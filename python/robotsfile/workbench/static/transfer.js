// Files and text on their way in and out of the browser.

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:(.*?base64,)?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * @param {HTMLInputElement} picker
 * @param {(file: File) => unknown} take
 */
export function onFileChosen(picker, take) {
  picker.onchange = () => {
    const [chosen] = picker.files ?? [];
    // Otherwise the same file could not be chosen again.
    picker.value = "";
    if (chosen) take(chosen);
  };
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} text
 * @param {import("./messages.js").Message} done
 * @returns {Promise<import("./messages.js").Message>}
 */
export async function copied(text, done) {
  try {
    await navigator.clipboard.writeText(text);
    return done;
  } catch {
    return { text: "The browser did not let us copy.", tone: "mixed", advice: "Download instead." };
  }
}

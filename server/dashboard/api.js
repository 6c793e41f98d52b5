// Calls to the admin API. The browser adds the password that it asked for when it loaded the page.

// Not relative to the page's own URL, which may hold credentials that fetch() refuses.
const urlOf = path => new URL(path, location.origin + location.pathname);

function errorOf(status, body) {
  try {
    const {detail, remedy} = JSON.parse(body);
    return new Error(remedy ? `${detail}\n${remedy}` : detail);
  } catch {
    return new Error(`The daemon answered with status ${status}.`);
  }
}

export const appPath = name => `apps/${encodeURIComponent(name)}`;

export async function call(method, path) {
  const response = await fetch(urlOf(path), {method});
  if (!response.ok) throw errorOf(response.status, await response.text());
  return response;
}

export const getJson = async path => (await call("GET", path)).json();
export const getText = async path => (await call("GET", path)).text();

// fetch() does not report an upload's progress.
export function upload(name, file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = event => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The upload was cut off."));
    request.onload = () => request.status < 300 ? resolve(JSON.parse(request.responseText))
                                                : reject(errorOf(request.status, request.responseText));
    request.open("PUT", urlOf(appPath(name)));
    request.send(file);
  });
}

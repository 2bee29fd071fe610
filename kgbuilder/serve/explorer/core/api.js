// Calls to the service. A failure is an Error with a message for people, and the HTTP `status`.

import { queryString, replaceAddress } from "./route.js";

const TOKEN = "kgbuilder-token";

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

export function takeTokenFromAddress() {
  const [, token] = location.hash.match(/^#token=(.+)/) ?? [];
  if (!token) return;
  setToken(new URLSearchParams(`token=${token.replaceAll("+", "%2B")}`).get("token"));
  replaceAddress("#/");
}

export async function request(method, path, { params = {}, body, signal } = {}) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${path}${queryString(params)}`, { method, headers, body, signal }).catch(() => {
    throw new Error("The service does not answer. Is kgbuilder serve still running?");
  });
  if (response.ok) return response;
  const { error = `the service answered ${response.status}` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error[0].toUpperCase() + error.slice(1)), { status: response.status });
}

const json = (response) => (response.status === 204 ? null : response.json());

export const get = (path, params, signal) => request("GET", path, { params, signal }).then(json);
export const post = (path, body, signal) => request("POST", path, { body, signal }).then(json);
export const remove = (path, params) => request("DELETE", path, { params }).then(json);

export const entityPath = (id, part) => `entities/${encodeURIComponent(id)}${part ? `/${part}` : ""}`;
export const factPath = (id) => `facts/${encodeURIComponent(id)}`;

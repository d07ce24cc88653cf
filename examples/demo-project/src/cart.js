import { formatCents } from "./money.js";

/** @typedef {{ name: string, price: number, quantity: number }} Item */

const SHIPPING = 495;
const FREE_SHIPPING_FROM = 5000;

/** @param {Item[]} items */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

/** @param {Item[]} items */
export function total(items) {
  const goods = subtotal(items);
  return goods === 0 || goods >= FREE_SHIPPING_FROM ? goods : goods + SHIPPING;
}

/** @param {Item[]} items */
export function receipt(items) {
  const lines = items.map((item) => `${item.quantity} x ${item.name}`);
  return [...lines, `Total: ${formatCents(total(items))}`].join("\n");
}

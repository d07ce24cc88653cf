import assert from "node:assert/strict";
import { test } from "node:test";
import { receipt, subtotal, total } from "../src/cart.js";

const tea = { name: "Tea", price: 450, quantity: 1 };
const kettle = { name: "Kettle", price: 5900, quantity: 1 };

test("an empty cart costs nothing", () => {
  assert.equal(total([]), 0);
});

test("shipping is free for a large order", () => {
  assert.equal(total([kettle]), 5900);
});

test("every unit of an item is charged", () => {
  assert.equal(subtotal([{ ...tea, quantity: 3 }]), 1350);
});

test("the receipt ends with the total", () => {
  assert.equal(receipt([tea]), "1 x Tea\nTotal: $9.45");
});

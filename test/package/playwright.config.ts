import base from "../../playwright.config";

/** Each test installs the product from the registry up, so these are not part of `npm test`. */
export default { ...base, testDir: ".", timeout: 15 * 60_000 };

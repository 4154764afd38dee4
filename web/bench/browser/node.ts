// Stands in for the parts of Node that js-redis-server imports. In memory it uses only Buffer and SHA-1.
import createHash from "sha.js";

export { Buffer } from "buffer/";
export { createHash };
export default { createHash };
export class Duplex {}
export const createServer = undefined;

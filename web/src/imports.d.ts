// What the build lets source import besides code.
declare module "*/slot.css" {
  const text: string;
  export default text;
}
declare module "*.css";
declare module "*.md" {
  const text: string;
  export default text;
}

// What the build lets source import besides code.
declare module "*.css";
declare module "*.md" {
  const text: string;
  export default text;
}

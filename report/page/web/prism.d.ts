// Prism's types describe only its main entry, which also brings the web's languages.
declare module "prismjs/components/prism-core" {
  import * as Prism from "prismjs";
  export default Prism;
}

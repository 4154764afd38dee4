import type { ButtonHTMLAttributes, VNode } from "preact";
import { Icon, type IconName } from "./Icon";

export interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "icon"> {
  kind?: "plain" | "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: IconName;
  /** The name and tooltip of a button that shows only its icon. */
  label?: string;
  class?: string;
}

export function Button({ kind = "plain", small, icon, label, class: extra, children, ...rest }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={classes("button", kind, small && "small", !children && "icon-only", extra)}
      aria-label={label}
      title={label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children && <span class="button-text">{children}</span>}
    </button>
  );
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export const scenario: Record<string, string> = {};

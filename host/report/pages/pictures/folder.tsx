// What the page says when it cannot read a picture's values.
import { Notice } from "../parts/blocks";
import { set } from "../state/address";
import { NeedsFolder, takeFolder } from "./pixels";

/** If the cure is to hand the page its folder, this is the one step that does so. */
export function NoValues({ error, onMended }: { error: Error; onMended?(): void }) {
  if (!(error instanceof NeedsFolder)) return <Notice>{error.message}</Notice>;
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    takeFolder(currentTarget.files ?? []);
    set({});
    onMended?.();
  };
  return (
    <p class="needs-folder">
      <label class="button">
        Choose this report's folder…
        <input class="unseen" type="file" {...{ webkitdirectory: true }} onChange={take} />
      </label>
      <span class="muted">{error.message} Once is enough, and nothing leaves this computer.</span>
    </p>
  );
}

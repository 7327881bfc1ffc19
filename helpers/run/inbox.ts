/** Messages for a loop that handles them one at a time. */
export class Inbox<Message> {
  private messages: Message[] = [];
  private wake?: () => void;

  post(message: Message): void {
    this.messages.push(message);
    this.wake?.();
  }

  get isEmpty(): boolean {
    return this.messages.length === 0;
  }

  takeAll(): Message[] {
    return this.messages.splice(0);
  }

  /** Settles when there is a message, or after this long. */
  async wait(milliseconds: number): Promise<void> {
    if (!this.isEmpty) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.wake = undefined;
  }
}

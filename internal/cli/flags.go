package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"offlint/checks/all"
	"offlint/internal/project/config"
	"offlint/internal/spelling"
)

// A flagValue hands each occurrence of an option to a function.
type flagValue struct {
	placeholder string
	set         func(string) error
}

func (v flagValue) Set(text string) error { return v.set(text) }
func (v flagValue) Type() string          { return v.placeholder }
func (flagValue) String() string          { return "" }

func addChoice[T comparable](command *cobra.Command, flags *pflag.FlagSet, name, usage string, choice config.Choice[T], set func(T)) {
	flags.Var(flagValue{strings.Join(choice.Words(), "|"), func(word string) error {
		value, err := choice.Parse(word)
		set(value)
		return err
	}}, name, usage)
	complete(command, name, cobra.FixedCompletions(choice.Words(), cobra.ShellCompDirectiveNoFileComp))
}

func addSelectors(command *cobra.Command, name, usage string, selectors *[]config.Selector) {
	catalogue := config.Catalogue(all.Rules())
	command.Flags().Var(flagValue{"RULE,...", func(list string) error {
		names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if len(names) == 0 {
			return errors.New("name a rule or a group")
		}
		for _, name := range names {
			selector, err := catalogue.Selector(name)
			if err != nil {
				return err
			}
			*selectors = append(*selectors, selector)
		}
		return nil
	}}, name, usage)
	complete(command, name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var offers []string
		for _, name := range catalogue.Names() {
			if strings.HasPrefix(earlier+name, typed) {
				offers = append(offers, earlier+name)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	})
}

func complete(command *cobra.Command, flag string, offer cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, offer); err != nil {
		panic(err) // the flag was not defined
	}
}

// explainFlagError puts pflag's errors into the words of all the others.
func explainFlagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return spelling.Unknown("option", "--"+unknown.GetSpecifiedName(), names, "`"+command.CommandPath()+" --help` lists them")
	}
	return err
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/rescue"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

type rescueFlags struct {
	apply, undo, force bool
	toCRDs             string
}

func (a *app) rescueCommand() *cobra.Command {
	var flags rescueFlags
	cmd := &cobra.Command{
		Use:   "rescue",
		Short: "Free NodeClaims that their own CRD refuses",
		Long: "Widen the NodeClaim CRD for exactly the keys and operators that stored claims use.\n" +
			"The JSON patch goes to standard output. Nothing changes without --apply, and no claim is ever changed or deleted.",
		Example: "  plumbline rescue --apply\n  plumbline rescue --undo --apply",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := a.connect()
			if err != nil {
				return err
			}
			a.tellContext()
			switch {
			case flags.toCRDs != "":
				return a.rescueAhead(cmd.Context(), client, flags.toCRDs)
			case flags.undo:
				return a.undoRescue(cmd.Context(), client, flags)
			}
			return a.rescue(cmd.Context(), client, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.apply, "apply", false, "patch the CRD")
	cmd.Flags().BoolVar(&flags.undo, "undo", false, "restore the CRD as it was before the rescue")
	cmd.Flags().BoolVar(&flags.force, "force", false, "undo even while claims still need the wider CRD")
	cmd.Flags().StringVar(&flags.toCRDs, "to-crds", "", "print the NodeClaim CRD in this `folder`, widened for the stored claims, to install in its place")
	cmd.MarkFlagsMutuallyExclusive("to-crds", "apply")
	cmd.MarkFlagsMutuallyExclusive("to-crds", "undo")
	return cmd
}

func (a *app) rescueAhead(ctx context.Context, client *cluster.Client, folder string) error {
	crds, err := crdcheck.Read(folder)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(crds, func(crd *crdcheck.CRD) bool { return crd.Name == rescue.CRDName })
	if at < 0 {
		return fmt.Errorf("%s lacks the CRD %s", folder, rescue.CRDName)
	}
	needs, widened, err := rescue.WidenAhead(ctx, client, crds[at])
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s\n", widened)
	a.tell(fmt.Sprintf("This CRD is widened for %s. Nothing was changed in the cluster.", text.Count(needs.Claims, "NodeClaim")))
	return a.reportBeyond(needs)
}

func (a *app) reportBeyond(needs rescue.Needs) error {
	if needs.Beyond == 0 {
		return nil
	}
	a.tell(fmt.Sprintf("The CRD refuses %s for something other than a key or an operator; plumbline preflight says what.", text.Count(needs.Beyond, "NodeClaim")))
	return errFindings
}

func (a *app) rescue(ctx context.Context, client *cluster.Client, flags rescueFlags) error {
	plan, err := rescue.Widen(ctx, client)
	if err != nil {
		return err
	}
	if plan.Patch != nil {
		a.tell(fmt.Sprintf("The CRD %s refuses %s, used by %s.", rescue.CRDName, text.And(slices.Concat(plan.Keys, plan.Operators)), text.Count(plan.Claims, "NodeClaim")))
		err = a.carryOut(ctx, client, plan, flags, "The CRD now accepts them. When those claims are gone, run plumbline rescue --undo --apply.")
	} else if plan.Beyond == 0 {
		a.tell("The CRD accepts every stored NodeClaim: there is nothing to rescue.")
	}
	if err != nil {
		return err
	}
	return a.reportBeyond(plan.Needs)
}

func (a *app) undoRescue(ctx context.Context, client *cluster.Client, flags rescueFlags) error {
	plan, err := rescue.Undo(ctx, client)
	if err != nil {
		return err
	}
	if plan.Claims > 0 && !flags.force {
		a.tell(fmt.Sprintf("Nothing was changed: %s would be refused again, for %s. Wait until they are replaced, or pass --force.",
			text.Count(plan.Claims, "NodeClaim"), text.And(slices.Concat(plan.Keys, plan.Operators))))
		return errFindings
	}
	return a.carryOut(ctx, client, plan, flags, "The CRD is as it was before the rescue.")
}

func (a *app) carryOut(ctx context.Context, client *cluster.Client, plan rescue.Plan, flags rescueFlags, done string) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(plan.Patch)
	if err != nil {
		return err
	}
	if !flags.apply {
		a.tell("Nothing was changed: pass --apply to patch the CRD.")
		return nil
	}
	err = plan.Apply(ctx, client)
	if err != nil {
		return fmt.Errorf("patching the CRD: %w", err)
	}
	a.tell(done)
	return nil
}

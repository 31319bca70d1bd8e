package PerCUDA::Block;

# What `use PerCUDA ':block'` and `':texture'` export. The compiler knows these functions by name. In Perl they
# are here for a kernel to compile, and die if perl itself comes to one.

use v5.36;

use PerCUDA::Support qw(fail glob_named);

my %EXPORTS = (
    ':block' => [
        qw(thread_index block_index block_size lane sync_threads shuffle shuffle_up shuffle_down shuffle_xor),
        qw(ballot atomic_add atomic_min atomic_max atomic_cas)
    ],
    ':texture' => ['texture'],
);

sub refuse ($construct) {
    return fail("$construct works only inside a :Kernel sub, and not on the perl engine");
}

sub thread_index { return refuse('`thread_index`') }
sub block_index  { return refuse('`block_index`') }
sub block_size   { return refuse('`block_size`') }
sub lane         { return refuse('`lane`') }
sub sync_threads { return refuse('`sync_threads`') }
sub shuffle      { return refuse('`shuffle`') }
sub shuffle_up   { return refuse('`shuffle_up`') }
sub shuffle_down { return refuse('`shuffle_down`') }
sub shuffle_xor  { return refuse('`shuffle_xor`') }
sub ballot       { return refuse('`ballot`') }
sub atomic_add   { return refuse('`atomic_add`') }
sub atomic_min   { return refuse('`atomic_min`') }
sub atomic_max   { return refuse('`atomic_max`') }
sub atomic_cas   { return refuse('`atomic_cas`') }
sub texture      { return refuse('`texture`') }

# Perl applies a variable's attribute each time that it runs the `my`. Any other goes to the package's own handler.
sub install_shared ($package) {
    my $glob     = glob_named("${package}::MODIFY_ARRAY_ATTRIBUTES");
    my $existing = $package->can('MODIFY_ARRAY_ATTRIBUTES');
    PerCUDA::Glue::allow_variable_attributes();
    undef *{$glob};
    *{$glob} = sub ($owner, $array, @attributes) {
        refuse('`:Shared`') if grep { /\A Shared \b/x } @attributes;
        return $existing ? $existing->($owner, $array, @attributes) : @attributes;
    };
    return;
}

sub export_to ($package, @tags) {
    for my $tag (@tags) {
        my $names = $EXPORTS{$tag}
          // fail("`use PerCUDA` takes ':block' and ':texture', but got '$tag'");
        *{ glob_named("${package}::$_") } = __PACKAGE__->can($_) for @$names;
        install_shared($package) if $tag eq ':block';
    }
    return;
}

1;
